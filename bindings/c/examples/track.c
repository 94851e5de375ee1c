// Follows the faces in raw RGB frames, and prints a line for each:
//   ffmpeg -v error -i clip.mp4 -s 640x480 -r 30 -pix_fmt rgb24 -f rawvideo - | ./track 640 480

#include <faceswarm.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

static uint32_t side(const char *text) {
  char *rest;
  long value = strtol(text, &rest, 10);
  return *rest == '\0' && value > 0 && value <= 16384 ? (uint32_t)value : 0;
}

int main(int argc, char **argv) {
  if (argc != 3 || !side(argv[1]) || !side(argv[2])) {
    fputs("usage: track WIDTH HEIGHT < frames.rgb, with sides from 1 to 16384\n", stderr);
    return 2;
  }
  faceswarm_image image = {.format = FACESWARM_RGB, .width = side(argv[1]), .height = side(argv[2])};
  size_t stride = 3 * (size_t)image.width, size = stride * image.height, got = 0;
  uint8_t *pixels = malloc(size);
  if (!pixels) {
    perror("track");
    return 1;
  }
  image.planes[0] = (faceswarm_plane){.data = pixels, .size = size, .stride = stride};

  faceswarm_tracker *tracker;
  faceswarm_status status = faceswarm_tracker_new(NULL, NULL, &tracker);
  for (long frame = 0; status == FACESWARM_OK && (got = fread(pixels, 1, size, stdin)) == size; frame++) {
    faceswarm_faces faces;
    status = faceswarm_track(tracker, &image, frame / 30.0, &faces);
    for (size_t i = 0; i < faces.count; i++) {
      const faceswarm_face *face = &faces.items[i];
      printf("frame %ld id %" PRIu64 " cx %.1f cy %.1f size %.1f roll %.1f\n", frame, face->id, face->cx, face->cy,
             face->size, face->roll);
    }
  }
  if (status != FACESWARM_OK) {
    fprintf(stderr, "track: %s\n", faceswarm_last_error());
  } else if (got) {
    fputs("track: the last frame is cut short; are the width and height right?\n", stderr);
  }
  faceswarm_tracker_free(tracker);
  free(pixels);
  return status != FACESWARM_OK || got;
}
