/**
 * Keeps each watch's objects as compressed JSON in a {@link Store}, with their indexes and views. A
 * {@link ChangeFeed} joins the changes of all of an informer's stores. This package is not public
 * API.
 */
@NullMarked
package io.github.kubeinformer.internal.store;

import org.jspecify.annotations.NullMarked;
