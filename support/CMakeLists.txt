torchrift_library(support
  SOURCES channel.cpp dtype.cpp files.cpp markup.cpp pattern.cpp process.cpp text.cpp toml.cpp
    version.cpp
  USES fmt::fmt nlohmann_json::nlohmann_json tomlplusplus::tomlplusplus)
target_precompile_headers(support PRIVATE ../precompiled.h)

find_path(PCRE2_INCLUDE_DIR pcre2.h REQUIRED)
find_library(PCRE2_LIBRARY pcre2-8 REQUIRED)
target_include_directories(support SYSTEM PRIVATE ${PCRE2_INCLUDE_DIR})
target_link_libraries(support PRIVATE ${PCRE2_LIBRARY})
