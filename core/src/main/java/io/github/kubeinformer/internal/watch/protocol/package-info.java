/**
 * The list and watch protocol, as a state machine. {@link WatchProtocol#step} takes a {@link
 * WatchState} and a {@link Signal}, and returns the next state and its effects. Nothing here sends
 * a request or owns a thread. This package is not public API.
 */
@NullMarked
package io.github.kubeinformer.internal.watch.protocol;

import org.jspecify.annotations.NullMarked;
