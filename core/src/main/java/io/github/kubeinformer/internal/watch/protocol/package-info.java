/**
 * The list and watch protocol, as states and one step function. It sends nothing and owns no
 * thread. Not public API.
 */
@NullMarked
package io.github.kubeinformer.internal.watch.protocol;

import org.jspecify.annotations.NullMarked;
