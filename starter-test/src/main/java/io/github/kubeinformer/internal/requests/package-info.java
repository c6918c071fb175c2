/**
 * The application's requests in a test: where they can be disturbed, and the roles that they need.
 */
@NullMarked
package io.github.kubeinformer.internal.requests;

import org.jspecify.annotations.NullMarked;
