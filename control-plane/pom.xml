<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
    xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>io.github.kubeinformer</groupId>
    <artifactId>informer-spring-boot-parent</artifactId>
    <version>0.4.0</version>
  </parent>
  <artifactId>informer-control-plane</artifactId>
  <name>Informer control plane</name>
  <description>A real etcd and kube-apiserver for the test starter. It has no API of its own.</description>

  <properties>
    <module.name>io.github.kubeinformer.controlplane</module.name>
  </properties>

  <dependencies>
    <dependency>
      <groupId>io.fabric8</groupId>
      <artifactId>kubernetes-client</artifactId>
    </dependency>
    <dependency>
      <groupId>org.springframework</groupId>
      <artifactId>spring-core</artifactId>
    </dependency>
    <dependency>
      <groupId>tools.jackson.core</groupId>
      <artifactId>jackson-databind</artifactId>
    </dependency>
  </dependencies>
</project>
