package io.github.kubeinformer.internal.reconcile.write;

/**
 * Digests of what was last asked for an object, and of what the server made of it. While both are
 * the same again, a write would change nothing, whatever defaults the server adds.
 */
public record WriteMemo(long asked, long result) {}
