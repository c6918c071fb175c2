/** What is watched: names, types, selectors and scope, in canonical form. Not public API. */
@NullMarked
package io.github.kubeinformer.internal.client.resource;

import org.jspecify.annotations.NullMarked;
