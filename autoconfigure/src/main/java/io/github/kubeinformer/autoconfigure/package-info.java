/** From settings to beans. Public only as far as Spring Boot needs. */
@NullMarked
package io.github.kubeinformer.autoconfigure;

import org.jspecify.annotations.NullMarked;
