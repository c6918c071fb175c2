package io.github.kubeinformer.internal.informer.tracking;

import java.util.List;
import java.util.function.BooleanSupplier;

/**
 * Why the answer to a read may lack something, or be old.
 *
 * @param why words that name the informer, and quote no content
 * @param closers the reads of {@code of} whose dependents are told when the gap may have closed
 * @param isOpen tells whether it is still there
 */
public record Gap(
    String why, DependencyIndex of, List<Selection> closers, BooleanSupplier isOpen) {}
