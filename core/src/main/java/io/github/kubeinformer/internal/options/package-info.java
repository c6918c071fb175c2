/** What the immutable options of the API hold, in a form that only the engine reads. */
@NullMarked
package io.github.kubeinformer.internal.options;

import org.jspecify.annotations.NullMarked;
