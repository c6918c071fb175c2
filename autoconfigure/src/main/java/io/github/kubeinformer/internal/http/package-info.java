/** What fabric8's HTTP clients lack: breaking off a request. Not public API. */
@NullMarked
package io.github.kubeinformer.internal.http;

import org.jspecify.annotations.NullMarked;
