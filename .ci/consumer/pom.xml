<?xml version="1.0" encoding="UTF-8"?>
<!-- An application as a user builds it: outside the reactor, against the installed artifacts. -->
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
    xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>org.springframework.boot</groupId>
    <artifactId>spring-boot-starter-parent</artifactId>
    <version>4.2.0</version>
    <relativePath/>
  </parent>
  <groupId>com.acme</groupId>
  <artifactId>consumer</artifactId>
  <version>1</version>

  <properties>
    <informers.version>0.2.0</informers.version>
    <no-ambient-cluster>${project.basedir}/../../config/no-ambient-cluster.properties</no-ambient-cluster>
    <surefire.systemPropertiesFile>${no-ambient-cluster}</surefire.systemPropertiesFile>
    <failsafe.systemPropertiesFile>${no-ambient-cluster}</failsafe.systemPropertiesFile>
    <maven.test.redirectTestOutputToFile>true</maven.test.redirectTestOutputToFile>
  </properties>

  <dependencies>
    <dependency>
      <groupId>io.github.kubeinformer</groupId>
      <artifactId>informer-spring-boot-starter</artifactId>
      <version>${informers.version}</version>
    </dependency>
    <dependency>
      <groupId>io.github.kubeinformer</groupId>
      <artifactId>informer-spring-boot-starter-test</artifactId>
      <version>${informers.version}</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>io.github.kubeinformer</groupId>
      <artifactId>informer-control-plane</artifactId>
      <version>${informers.version}</version>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <build>
    <finalName>consumer</finalName>
    <plugins>
      <plugin>
        <groupId>org.springframework.boot</groupId>
        <artifactId>spring-boot-maven-plugin</artifactId>
      </plugin>
      <plugin>
        <artifactId>maven-failsafe-plugin</artifactId>
      </plugin>
    </plugins>
  </build>

  <!-- Each profile says how to run the jar, and what it must then say of itself. -->
  <profiles>
    <profile>
      <id>aot</id>
      <properties>
        <argLine>-Dflag=-Dspring.aot.enabled=true -Dexpected=aot=true,clients=[kubernetesClient],backend=Vertx</argLine>
      </properties>
      <build>
        <plugins>
          <plugin>
            <groupId>org.springframework.boot</groupId>
            <artifactId>spring-boot-maven-plugin</artifactId>
            <executions>
              <execution>
                <id>process-aot</id>
                <goals>
                  <goal>process-aot</goal>
                </goals>
              </execution>
            </executions>
          </plugin>
        </plugins>
      </build>
    </profile>

    <profile>
      <id>jdk-backend</id>
      <properties>
        <argLine>-Dflag=-Xmx96m -Dexpected=aot=false,clients=[kubernetesClient],backend=Jdk</argLine>
      </properties>
      <dependencies>
        <dependency>
          <groupId>io.fabric8</groupId>
          <artifactId>kubernetes-httpclient-jdk</artifactId>
          <version>8.0.0</version>
        </dependency>
      </dependencies>
    </profile>

    <profile>
      <id>spring-cloud</id>
      <properties>
        <argLine>-Dflag=-Dspring.main.cloud-platform=kubernetes -Dexpected=clients=[kubernetesClient],definedBy=Fabric8AutoConfiguration</argLine>
      </properties>
      <dependencies>
        <dependency>
          <groupId>org.springframework.cloud</groupId>
          <artifactId>spring-cloud-starter-kubernetes-fabric8-all</artifactId>
          <version>5.1.0</version>
        </dependency>
      </dependencies>
    </profile>
  </profiles>
</project>
