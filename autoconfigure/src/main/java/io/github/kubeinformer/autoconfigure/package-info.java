/**
 * Reads the settings below {@code informers}, and makes the client, the engine and the informer
 * beans from them. Classes here are public only where Spring Boot needs that.
 */
@NullMarked
package io.github.kubeinformer.autoconfigure;

import org.jspecify.annotations.NullMarked;
