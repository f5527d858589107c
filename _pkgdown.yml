template:
  bootstrap: 5

articles:
  - title: Learn
    navbar: ~
    contents: [rkmeans, choosing-k, segmentation, examples, recommendations]
  - title: Look up
    navbar: Look up
    contents: [coming-from-kmeans, large-data, speed]

reference:
  - title: Cluster a table
    contents: [rkmeans, rkmeans-tables, rkmeans-distances, rkmeans-package]
  - title: Choose k, and check the clusters
    contents: [choose_k, rsilhouette, rclusGap, cluster_stability]
  - title: Describe and name the clusters
    contents: [print.rkmeans, cluster_profile, explain_clusters, name_clusters, reorder.rkmeans, rkmeans-fit]
  - title: Label rows
    contents: [predict.rkmeans, tidy.rkmeans, fitted.rkmeans]
  - title: Plot
    contents: [starts_with("autoplot")]
  - title: Cluster data where it lives
    contents: [rkmeans_shards, rkmeans-lazy, rkmeans-rasters]
  - title: Work with other packages
    contents: [rkmeans-tidyclust, step_rkmeans, rkcca, as.kcca.rkmeans, tidy.kccasimple, rkmeans-clients]
  - title: Recommend
    contents:
      [recommender, recommend, similar_items, assess_recommender, update.rkmeans_recommender, recommender-methods]
