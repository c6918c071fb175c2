package com.acme

import java.net.InetAddress
import java.net.ServerSocket
import org.assertj.core.api.Assertions.assertThatThrownBy
import org.junit.jupiter.api.Test
import org.springframework.boot.runApplication

/** Maven runs this with Jackson's module for Kotlin taken off the class path. */
class WithoutModule {
    @Test
    fun startUpNamesTheDependency() {
        ServerSocket(0, 1, InetAddress.getByName("127.0.0.1")).use { silent ->
            val server = "--informers.client.master-url=http://127.0.0.1:${silent.localPort}"
            assertThatThrownBy { runApplication<Application>(server).close() }
                .rootCause()
                .hasMessageContainingAll("is a Kotlin class", "tools.jackson.module:jackson-module-kotlin")
        }
    }
}
