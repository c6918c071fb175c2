<?xml version="1.0" encoding="UTF-8"?>
<!-- One application as users build it, in several ways: outside the reactor, against the installed artifacts. -->
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
    xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>
  <groupId>com.acme</groupId>
  <artifactId>consumer</artifactId>
  <version>1</version>
  <packaging>pom</packaging>

  <modules>
    <module>aot</module>
    <module>jdk-backend</module>
    <module>spring-cloud</module>
    <module>spring-cloud-2025</module>
    <module>boot-4.0</module>
    <module>boot-3.5</module>
    <module>fabric8-7</module>
    <module>kotlin</module>
    <!-- .ci/first-projects writes these two from the manual. -->
    <module>first-informer</module>
    <module>first-operator</module>
    <module>jars</module>
  </modules>
</project>
