/** Turns JSON into the application's classes and back, and refuses a class that cannot work. */
@NullMarked
package io.github.kubeinformer.internal.binding;

import org.jspecify.annotations.NullMarked;
