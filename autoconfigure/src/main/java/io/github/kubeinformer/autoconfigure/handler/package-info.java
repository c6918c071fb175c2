/** From annotated methods to subscriptions and indexes. Not public API. */
@NullMarked
package io.github.kubeinformer.autoconfigure.handler;

import org.jspecify.annotations.NullMarked;
