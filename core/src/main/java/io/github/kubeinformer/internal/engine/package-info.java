/** All of an application's informers, and their starting and stopping. Not public API. */
@NullMarked
package io.github.kubeinformer.internal.engine;

import org.jspecify.annotations.NullMarked;
