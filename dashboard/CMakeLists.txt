find_path(HTTPLIB_INCLUDE_DIR httplib.h REQUIRED) # its package would also link TLS and zstd
find_package(Threads REQUIRED)
find_program(NPM npm REQUIRED)

set(web ${CMAKE_CURRENT_SOURCE_DIR}/web)
set(script ${CMAKE_CURRENT_BINARY_DIR}/app.js)
set(style ${CMAKE_CURRENT_BINARY_DIR}/app.css)
set(bundle ${script} ${style})
# Not CONFIGURE_DEPENDS, under which a dry run never says that there is nothing to do.
file(GLOB_RECURSE web_sources ${web}/src/*)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS
  ${web}/src ${web}/src/pages ${web}/src/parts)
add_custom_command(OUTPUT ${web}/node_modules/.package-lock.json
  COMMAND ${NPM} ci --no-audit --no-fund --loglevel=error
  DEPENDS ${web}/package-lock.json
  WORKING_DIRECTORY ${web}
  COMMENT "Installing the dashboard's npm packages")
add_custom_command(OUTPUT ${bundle}
  COMMAND ${NPM} run --silent bundle -- --outdir=${CMAKE_CURRENT_BINARY_DIR}
  DEPENDS ${web}/node_modules/.package-lock.json ${web_sources}
  WORKING_DIRECTORY ${web}
  COMMENT "Bundling the dashboard")
add_custom_target(dashboard_bundle DEPENDS ${bundle})

torchrift_library(dashboard COLD
  SOURCES
    api.cpp assets.cpp campaigns.cpp evidence.cpp export.cpp findings.cpp guard.cpp overview.cpp
    server.cpp
  USES corpus Threads::Threads)
add_dependencies(dashboard dashboard_bundle)
target_include_directories(dashboard SYSTEM PRIVATE ${HTTPLIB_INCLUDE_DIR})
set_source_files_properties(assets.cpp PROPERTIES
  OBJECT_DEPENDS "${bundle}"
  COMPILE_DEFINITIONS "TORCHRIFT_SCRIPT=\"${script}\";TORCHRIFT_STYLE=\"${style}\""
  COMPILE_OPTIONS -Wno-c23-extensions)
