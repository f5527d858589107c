// R registers routines through this name. Calling into the Rust library also
// keeps the linker from dropping it.
void R_init_rkmeans_extendr(void *dll);

void R_init_rkmeans(void *dll) { R_init_rkmeans_extendr(dll); }
