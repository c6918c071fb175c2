package io.github.kubeinformer.internal.store;

/** Names one of an informer's partitions, by its cluster and its key there. */
public record PartitionId(String cluster, String partition) {}
