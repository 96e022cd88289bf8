cmake_minimum_required(VERSION 3.13)
project(gcd C)

add_library(numbers SHARED src/gcd.c)
add_executable(gcd src/main.c)
target_link_libraries(gcd numbers)
