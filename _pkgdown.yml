template:
  bootstrap: 5

articles:
  - title: Manual
    navbar: ~
    contents: [rkmeans, choosing-k, coming-from-kmeans, recommendations, speed]

reference:
  - title: Cluster
    contents: [rkmeans, rkmeans_shards, rkmeans-package]
  - title: Use a fit
    contents: [print.rkmeans, predict.rkmeans, fitted.rkmeans, tidy.rkmeans, cluster_profile, reorder.rkmeans]
  - title: Choose k
    contents: [choose_k, rsilhouette, rclusGap]
  - title: Plot
    contents: [starts_with("autoplot")]
  - title: Other distances, with flexclust
    contents: [rkcca, as.kcca.rkmeans, tidy.kccasimple]
  - title: Recommend
    contents: [recommender, recommend, recommender-methods]
