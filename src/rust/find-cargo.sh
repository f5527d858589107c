# To be sourced. Adds rustup's folder to the PATH, where R lacks it when it starts from an icon.
# On Windows that lies under USERPROFILE, whereas R's HOME is Documents, and a drive's colon cannot stand in a PATH.
if command -v cygpath >/dev/null; then
  PATH="$PATH:$(cygpath -u "${CARGO_HOME:-$USERPROFILE/.cargo}")/bin"
else
  PATH="$PATH:${CARGO_HOME:-$HOME/.cargo}/bin:$HOME/.cargo/bin"
fi
export PATH
