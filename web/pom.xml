<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
    xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>dev.orrery</groupId>
    <artifactId>orrery</artifactId>
    <version>0.1.0</version>
  </parent>

  <artifactId>orrery-web</artifactId>
  <description>The web app, and the HTTP door to the API.</description>

  <dependencies>
    <dependency>
      <groupId>dev.orrery</groupId>
      <artifactId>orrery-service-kit</artifactId>
      <version>${project.version}</version>
    </dependency>
    <!-- For its components, and for the esbuild that it unpacks. -->
    <dependency>
      <groupId>dev.orrery</groupId>
      <artifactId>orrery-pages</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>com.google.protobuf</groupId>
      <artifactId>protobuf-java-util</artifactId>
    </dependency>
    <dependency>
      <groupId>commons-fileupload</groupId>
      <artifactId>commons-fileupload</artifactId>
      <version>1.6.0</version>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-antrun-plugin</artifactId>
        <executions>
          <execution>
            <phase>generate-resources</phase>
            <goals>
              <goal>run</goal>
            </goals>
            <configuration>
              <target>
                <exec executable="${typescript.tools}/esbuild" failonerror="true">
                  <env key="NODE_PATH" value="${typescript.tools}/node_modules"/>
                  <arg line="src/main/ts/main.tsx --bundle --minify --log-level=warning"/>
                  <arg value="--banner:js=/* Holds Apache ECharts (Apache-2.0), ZRender (BSD-3-Clause) and Preact (MIT). */"/>
                  <arg value="--outdir=${project.build.outputDirectory}/dev/orrery/web"/>
                </exec>
              </target>
            </configuration>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>
</project>
