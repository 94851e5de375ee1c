/* A stand-in V4L2 camera, preloaded into the real binary so that its camera path can be timed at
 * native speed on a machine with none. It plays CAMERA_FRAMES, a file of frames that are each
 * 2 * width * height bytes (a JPEG is padded to that), at 30 a second.
 * Its copy of each frame, which a real camera does by DMA, is counted against the program. */
#define _GNU_SOURCE
#include <dirent.h>
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <linux/videodev2.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/timerfd.h>
#include <unistd.h>

#define REAL(name) ((__typeof__(&name))dlsym(RTLD_NEXT, #name))
enum { FPS = 30, BUFFERS = 4, MOST_FILES = 1024 };

static char is_camera[MOST_FILES], format[5], *buffers[BUFFERS];
static unsigned width, height, frame_bytes, frame_count, delivered;
static int frames;
static long (*real_syscall)(long, ...);

__attribute__((constructor)) static void start(void) {
  real_syscall = REAL(syscall);
  if (sscanf(getenv("CAMERA_MODE"), "%4s %ux%u", format, &width, &height) != 3) abort();
  frame_bytes = 2 * width * height;
  frames = REAL(open)(getenv("CAMERA_FRAMES"), O_RDONLY);
  frame_count = lseek(frames, 0, SEEK_END) / frame_bytes;
}

/* CAMERA_DEV is a folder that holds an empty file named video0. */
DIR *opendir(const char *path) { return REAL(opendir)(strcmp(path, "/dev") ? path : getenv("CAMERA_DEV")); }

/* The device is a timer, so waiting on it takes no further pretence. */
int open(const char *path, int flags, ...) {
  va_list rest;
  va_start(rest, flags);
  int mode = va_arg(rest, int);
  va_end(rest);
  if (strcmp(path, "/dev/video0")) return REAL(open)(path, flags, mode);
  int timer = timerfd_create(CLOCK_MONOTONIC, 0);
  is_camera[timer] = 1;
  return timer;
}

int close(int file) {
  if (file >= 0 && file < MOST_FILES) is_camera[file] = 0;
  return REAL(close)(file);
}

void *mmap(void *at, size_t length, int access, int flags, int file, off_t offset) {
  if (file < 0 || file >= MOST_FILES || !is_camera[file]) return REAL(mmap)(at, length, access, flags, file, offset);
  return buffers[offset / frame_bytes] = REAL(mmap)(at, length, access, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
}

static int control(int timer, unsigned request, void *data) {
  const unsigned fourcc = v4l2_fourcc(format[0], format[1], format[2], format[3]);
  const struct v4l2_fract interval = {1, FPS};
  const struct itimerspec ticking = {{0, 1000000000 / FPS}, {0, 1000000000 / FPS}};
  struct v4l2_buffer *buffer = data;
  uint64_t ticks;
  /* Every list has one entry, and every list's request starts with an index. */
  if ((request == VIDIOC_ENUM_FMT || request == VIDIOC_ENUM_FRAMESIZES || request == VIDIOC_ENUM_FRAMEINTERVALS) &&
      *(unsigned *)data > 0)
    return errno = EINVAL, -1;
  switch (request) {
  case VIDIOC_QUERYCAP:
    *(struct v4l2_capability *)data = (struct v4l2_capability){.device_caps = V4L2_CAP_VIDEO_CAPTURE};
    return 0;
  case VIDIOC_ENUM_FMT:
    ((struct v4l2_fmtdesc *)data)->pixelformat = fourcc;
    return 0;
  case VIDIOC_ENUM_FRAMESIZES:
    *(struct v4l2_frmsizeenum *)data = (struct v4l2_frmsizeenum){0, fourcc, V4L2_FRMSIZE_TYPE_DISCRETE, .discrete = {width, height}};
    return 0;
  case VIDIOC_ENUM_FRAMEINTERVALS:
    *(struct v4l2_frmivalenum *)data = (struct v4l2_frmivalenum){0, fourcc, width, height, V4L2_FRMIVAL_TYPE_DISCRETE, .discrete = interval};
    return 0;
  case VIDIOC_G_FMT:
    ((struct v4l2_format *)data)->fmt.pix = (struct v4l2_pix_format){width, height, fourcc, V4L2_FIELD_NONE, 2 * width, frame_bytes};
    return 0;
  case VIDIOC_G_PARM:
    ((struct v4l2_streamparm *)data)->parm.capture.timeperframe = interval;
    return 0;
  case VIDIOC_REQBUFS:
    ((struct v4l2_requestbuffers *)data)->count = BUFFERS;
    return 0;
  case VIDIOC_QUERYBUF:
    buffer->length = frame_bytes;
    buffer->m.offset = buffer->index * frame_bytes;
    return 0;
  case VIDIOC_STREAMON:
    return timerfd_settime(timer, 0, &ticking, NULL);
  case VIDIOC_DQBUF:
    if (read(timer, &ticks, sizeof ticks) < 0) return -1;
    buffer->index = delivered % BUFFERS;
    return pread(frames, buffers[buffer->index], frame_bytes, (off_t)(delivered++ % frame_count) * frame_bytes) < 0 ? -1 : 0;
  case VIDIOC_QBUF:
  case VIDIOC_STREAMOFF:
    return 0;
  default:
    return errno = ENOTTY, -1;
  }
}

/* The v4l crate makes its ioctl calls this way. */
long syscall(long number, ...) {
  long a[6];
  va_list rest;
  va_start(rest, number);
  for (int n = 0; n < 6; n++) a[n] = va_arg(rest, long);
  va_end(rest);
  if (number == SYS_ioctl && (unsigned)a[0] < MOST_FILES && is_camera[(int)a[0]]) return control(a[0], a[1], (void *)a[2]);
  return real_syscall(number, a[0], a[1], a[2], a[3], a[4], a[5]);
}
