package io.github.kubeinformer.test.run;

import io.github.kubeinformer.test.RunOnEmbeddedCluster;

@RunOnEmbeddedCluster(manifests = "run/*.yaml")
class LocalShelves {}
