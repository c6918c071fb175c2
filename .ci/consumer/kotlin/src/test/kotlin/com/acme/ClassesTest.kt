package com.acme

import com.fasterxml.jackson.annotation.JsonTypeInfo
import com.fasterxml.jackson.annotation.JsonTypeName
import io.fabric8.kubernetes.api.model.Namespaced
import io.fabric8.kubernetes.client.CustomResource
import io.fabric8.kubernetes.client.KubernetesClient
import io.fabric8.kubernetes.client.utils.KubernetesSerialization
import io.fabric8.kubernetes.model.annotation.Group
import io.fabric8.kubernetes.model.annotation.Version
import io.github.kubeinformer.Informer
import io.github.kubeinformer.ResourceKey
import io.github.kubeinformer.test.EmbeddedCluster
import io.github.kubeinformer.test.InformerTest
import org.assertj.core.api.Assertions.assertThat
import org.junit.jupiter.api.Test
import org.springframework.beans.factory.annotation.Autowired
import org.springframework.context.annotation.Import

@JsonTypeInfo(use = JsonTypeInfo.Id.NAME, property = "type")
sealed interface Source {
    @JsonTypeName("git") data class Git(val url: String, val branch: String = "main") : Source

    @JsonTypeName("none") data object None : Source
}

@JvmInline value class Owner(val name: String)

class Limits {
    var isStrict = true
    var isNamed: String? = null
    var xMax = 1
    lateinit var unit: String
}

@Group("acme.test")
@Version("v1")
class Build : CustomResource<Build.Spec, Void>(), Namespaced {
    data class Spec(val sources: List<Source>, val owner: Owner, val limits: Limits, val note: String?)
}

@InformerTest(properties = ["informers.watch.builds.type=com.acme.Build"])
open class ClassesTest {
    @Autowired lateinit var cluster: EmbeddedCluster

    @Autowired lateinit var apps: Informer<App>

    private fun apply(kind: String, name: String, spec: String) =
        cluster.applyManifest("{apiVersion: acme.test/v1, kind: $kind, metadata: {name: $name}, spec: $spec}")

    private fun stored(kind: String, name: String) =
        cluster.client().genericKubernetesResources("acme.test/v1", kind).withName(name).get().additionalProperties

    private fun spec(name: String) = apps.get("default", name).orElseThrow().spec

    @Test
    fun storedValuesWinAndDefaultsFillTheRest() {
        apply("App", "a", "{image: i, isPublic: false, xRay: true}")
        assertThat(spec("a")).isEqualTo(App.Spec("i", 3, isPublic = false, xRay = true))
        assertThat(stored("App", "a")["status"]).isEqualTo(mapOf("replicas" to 3, "isPublic" to false, "xRay" to true))
    }

    @Test
    fun objectWithoutARequiredFieldIsAMisfitAlone() {
        apply("App", "a", "{replicas: 1}")
        apply("App", "b", "{image: i}")
        assertThat(apps.list().map { it.spec }).containsExactly(App.Spec("i"))
        assertThat(apps.status().misfits()[ResourceKey("default", "a")]).endsWith("at field 'spec.image'")
    }

    @Test
    fun clientWritesWhatTheInformerHasRead(@Autowired builds: Informer<Build>, @Autowired client: KubernetesClient) {
        apply(
            "Build",
            "a",
            """{sources: [{type: git, url: u, branch: b}, {type: none}], owner: me,
                limits: {isStrict: false, isNamed: cpu, xMax: 2, unit: s}}""",
        )
        val before = stored("Build", "a")
        val build = builds.list().single()
        assertThat(build.spec.sources).containsExactly(Source.Git("u", "b"), Source.None)
        assertThat(build.spec.owner).isEqualTo(Owner("me"))

        client.resource(build).update()
        assertThat(stored("Build", "a")).isEqualTo(before)
        cluster.apply(build)
        assertThat(stored("Build", "a")).isEqualTo(before)
    }
}

/** The same holds with a serialization bean that knows nothing of Kotlin. */
@Import(KubernetesSerialization::class)
class SerializationBeanTest : ClassesTest()
