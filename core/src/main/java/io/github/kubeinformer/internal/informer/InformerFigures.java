package io.github.kubeinformer.internal.informer;

import io.github.kubeinformer.InformerState;
import io.github.kubeinformer.internal.watch.protocol.Traffic;
import java.time.Duration;

/** One informer's numbers, for meters. */
public record InformerFigures(
    InformerState state, int objects, long storedBytes, Duration sinceContact, Traffic traffic) {}
