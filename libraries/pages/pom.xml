<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
    xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>dev.orrery</groupId>
    <artifactId>orrery</artifactId>
    <version>0.1.0</version>
    <relativePath>../../pom.xml</relativePath>
  </parent>

  <artifactId>orrery-pages</artifactId>
  <description>Turns API messages into pages.</description>

  <dependencies>
    <dependency>
      <groupId>dev.orrery</groupId>
      <artifactId>orrery-model</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>com.google.protobuf</groupId>
      <artifactId>protobuf-java-util</artifactId>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-dependency-plugin</artifactId>
        <executions>
          <execution>
            <phase>generate-sources</phase>
            <goals>
              <goal>unpack</goal>
            </goals>
            <configuration>
              <outputDirectory>${typescript.tools}</outputDirectory>
              <includes>META-INF/resources/**</includes>
              <excludes>**/*.map,**/*.ts,**/echarts/*/dist/**,**/zrender/*/dist/**</excludes>
              <artifactItems>
                <artifactItem>
                  <groupId>org.mvnpm.at.esbuild</groupId>
                  <artifactId>${esbuild.platform}</artifactId>
                  <version>0.25.10</version>
                </artifactItem>
                <artifactItem>
                  <groupId>org.webjars.npm</groupId>
                  <artifactId>preact</artifactId>
                  <version>${preact.version}</version>
                </artifactItem>
                <artifactItem>
                  <groupId>org.mvnpm</groupId>
                  <artifactId>echarts</artifactId>
                  <version>${echarts.version}</version>
                </artifactItem>
                <artifactItem>
                  <groupId>org.mvnpm</groupId>
                  <artifactId>zrender</artifactId>
                  <version>${echarts.version}</version>
                </artifactItem>
                <artifactItem>
                  <groupId>org.webjars.npm</groupId>
                  <artifactId>tslib</artifactId>
                  <version>2.3.0</version>
                </artifactItem>
              </artifactItems>
            </configuration>
          </execution>
        </executions>
      </plugin>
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
                <copy todir="${typescript.tools}/node_modules">
                  <fileset dir="${typescript.tools}/META-INF/resources"/>
                  <regexpmapper from="^\w+/([^/]+)/[^/]+/(.*)" to="\1/\2" handledirsep="true"/>
                </copy>
                <copy todir="${typescript.tools}" flatten="true">
                  <fileset dir="${typescript.tools}/node_modules/${esbuild.platform}" includes="**/esbuild,**/esbuild.exe"/>
                </copy>
                <chmod file="${typescript.tools}/esbuild" perm="+x"/>
                <exec executable="${typescript.tools}/esbuild" failonerror="true">
                  <env key="NODE_PATH" value="${typescript.tools}/node_modules"/>
                  <arg line="src/main/ts/report.tsx --bundle --minify --log-level=warning"/>
                  <arg value="--banner:js=/* Holds Apache ECharts (Apache-2.0), ZRender (BSD-3-Clause) and Preact (MIT). */"/>
                  <arg value="--outdir=${project.build.outputDirectory}/dev/orrery/pages"/>
                </exec>
              </target>
            </configuration>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>

  <!-- esbuild is a native program. -Desbuild.platform names one that is not here. -->
  <profiles>
    <profile>
      <id>esbuild-linux-x64</id>
      <activation>
        <os>
          <name>linux</name>
          <arch>amd64</arch>
        </os>
      </activation>
      <properties>
        <esbuild.platform>linux-x64</esbuild.platform>
      </properties>
    </profile>
    <profile>
      <id>esbuild-linux-arm64</id>
      <activation>
        <os>
          <name>linux</name>
          <arch>aarch64</arch>
        </os>
      </activation>
      <properties>
        <esbuild.platform>linux-arm64</esbuild.platform>
      </properties>
    </profile>
    <profile>
      <id>esbuild-mac-x64</id>
      <activation>
        <os>
          <family>mac</family>
          <arch>x86_64</arch>
        </os>
      </activation>
      <properties>
        <esbuild.platform>darwin-x64</esbuild.platform>
      </properties>
    </profile>
    <profile>
      <id>esbuild-mac-arm64</id>
      <activation>
        <os>
          <family>mac</family>
          <arch>aarch64</arch>
        </os>
      </activation>
      <properties>
        <esbuild.platform>darwin-arm64</esbuild.platform>
      </properties>
    </profile>
    <profile>
      <id>esbuild-windows</id>
      <activation>
        <os>
          <family>windows</family>
        </os>
      </activation>
      <properties>
        <esbuild.platform>win32-x64</esbuild.platform>
      </properties>
    </profile>
  </profiles>
</project>
