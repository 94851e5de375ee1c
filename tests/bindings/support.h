// What the test programs share.

#include <faceswarm.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define CHECK(condition)                                                                                    \
  do {                                                                                                      \
    if (!(condition)) {                                                                                     \
      fprintf(stderr, "line %d: %s; the last error: %s\n", __LINE__, #condition, faceswarm_last_error());   \
      exit(1);                                                                                              \
    }                                                                                                       \
  } while (0)
#define OK(call) CHECK((call) == FACESWARM_OK)
#define FAILS(call, status, words) CHECK((call) == (status) && strstr(faceswarm_last_error(), words))
#define IS_NULL(call, name) FAILS(call, FACESWARM_BAD_ARGUMENT, name " is NULL")

static uint8_t *read_file(const char *path, size_t *size) {
  FILE *file = fopen(path, "rb");
  CHECK(file && fseek(file, 0, SEEK_END) == 0);
  *size = (size_t)ftell(file);
  rewind(file);
  uint8_t *bytes = malloc(*size);
  CHECK(bytes && fread(bytes, 1, *size, file) == *size);
  fclose(file);
  return bytes;
}

static faceswarm_image rgb_image(const uint8_t *pixels, uint32_t width, uint32_t height) {
  faceswarm_plane plane = {.data = pixels, .size = 3 * width * height, .stride = 3 * width};
  return (faceswarm_image){.format = FACESWARM_RGB, .width = width, .height = height, .planes = {plane}};
}
