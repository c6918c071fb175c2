package io.github.kubeinformer.internal.subscription;

/** Which partition, of which cluster's informer, some objects are in. */
public record Origin(String cluster, String partition) {}
