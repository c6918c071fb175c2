/** An application with no web server, which greets ConfigMaps. */
@NullMarked
package com.acme;

import org.jspecify.annotations.NullMarked;
