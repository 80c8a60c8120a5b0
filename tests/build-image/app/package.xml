<package format="2">
  <name>app</name>
  <version>1.0.0</version>
  <description>Prints zlib's version</description>
  <maintainer email="none@example.org">none</maintainer>
  <license>none</license>
  <depend>zlib</depend>
</package>
