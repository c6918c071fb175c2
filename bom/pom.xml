<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
    xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>io.github.kubeinformer</groupId>
    <artifactId>informer-spring-boot-parent</artifactId>
    <version>0.4.0</version>
  </parent>

  <artifactId>informer-spring-boot-bom</artifactId>
  <packaging>pom</packaging>
  <name>Informer BOM</name>
  <description>The versions of the starters, and of the fabric8 client that they need.</description>

  <dependencyManagement>
    <dependencies>
      <dependency>
        <groupId>io.github.kubeinformer</groupId>
        <artifactId>informer-core</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>io.github.kubeinformer</groupId>
        <artifactId>informer-spring-boot-autoconfigure</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>io.github.kubeinformer</groupId>
        <artifactId>informer-spring-boot-starter</artifactId>
        <version>${project.version}</version>
      </dependency>
      <!-- With a scope, so that the embedded cluster stays out of a jar even if the user gives none. -->
      <dependency>
        <groupId>io.github.kubeinformer</groupId>
        <artifactId>informer-spring-boot-starter-test</artifactId>
        <version>${project.version}</version>
        <scope>test</scope>
      </dependency>
      <dependency>
        <groupId>io.github.kubeinformer</groupId>
        <artifactId>informer-control-plane</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>io.fabric8</groupId>
        <artifactId>kubernetes-client-bom</artifactId>
        <version>${fabric8.version}</version>
        <type>pom</type>
        <scope>import</scope>
      </dependency>
    </dependencies>
  </dependencyManagement>

  <build>
    <plugins>
      <!-- Publishes it without its parent, which would impose our version of Spring Boot on users. -->
      <plugin>
        <groupId>org.codehaus.mojo</groupId>
        <artifactId>flatten-maven-plugin</artifactId>
        <version>1.8.0</version>
        <configuration>
          <flattenMode>ossrh</flattenMode>
          <updatePomFile>true</updatePomFile>
          <outputDirectory>${project.build.directory}</outputDirectory>
          <pomElements>
            <dependencyManagement>keep</dependencyManagement>
            <properties>expand</properties>
          </pomElements>
        </configuration>
        <executions>
          <execution>
            <phase>package</phase>
            <goals>
              <goal>flatten</goal>
            </goals>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>
</project>
