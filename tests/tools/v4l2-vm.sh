#!/usr/bin/env bash
# Run a program against real V4L2 drivers on a machine with no camera.
#
#   v4l2-vm.sh BINARY [ARGS...]
#
# Boots Debian's kernel under QEMU software emulation (no KVM, no network).
# Prints the program's stdout and stderr, merged, and exits with its status
# (124: timed out, 125: the VM or its set-up failed). Guest devices:
#   /dev/video0    vivid webcam (test pattern; many formats; fault controls)
#   /dev/video1    vivid metadata node, like the one a USB webcam adds
#   /dev/video10   v4l2loopback, plays VM_FEED as YUYV   (only with VM_FEED)
#   /dev/video11   v4l2loopback, plays VM_FEED as MJPEG  (only with VM_FEED)
#   /dev/video12   v4l2loopback, free to be written to   (only with VM_FEED)
# Settings:
#   VM_FEED=file   image or video to play in a loop (its first 60 frames)
#   VM_SIZE=640x480  VM_FPS=15   size and rate of the feed
#   VM_SCRIPT=file busybox shell script to run in place of the program; it gets
#                  the program and its arguments as "$@" and may use v4l2-ctl,
#                  e.g. `v4l2-ctl -c disconnect=1`. Feeder ids: /run/feed10, 11.
#   VM_DATA=dir    copied to /data in the guest
#   VM_OUT=dir     receives what the guest wrote to /out (its working directory)
#   VM_TIMEOUT=120 VM_CPUS=1 VM_MEM=1024 VM_CACHE=dir VM_LOG=file (kernel log)
set -Eeuo pipefail
trap 'echo "v4l2-vm: set-up failed at line $LINENO" >&2; exit 125' ERR
[[ $# -ge 1 && -x $1 ]] || { echo "usage: $0 BINARY [ARGS...]" >&2; exit 125; }
bin=$(realpath "$1"); shift
cache=$(realpath -m "${VM_CACHE:-${TMPDIR:-/tmp}/v4l2-vm-cache-$UID}")
size=${VM_SIZE:-640x480} fps=${VM_FPS:-15} feed=${VM_FEED:-}
mkdir -p "$cache"; [[ -O $cache ]]
work=$(mktemp -d "$cache/run.XXXXXX"); trap 'rm -rf "$work"' EXIT

# 1. Host tools: the only things that get installed.
exec 9>"$cache/lock"; flock 9
"$(dirname "$0")/../../.ci/need" qemu-system-x86 gcc make ffmpeg libelf1 libc6-dev >&2
if [[ ! -e $cache/ready ]]; then apt-get update -qq >&2 || echo "v4l2-vm: using the old package lists" >&2; fi

# Copy a program's shared libraries (host paths) into a guest root.
copy_libs() {
  { ldd "$1" 2>/dev/null || true; } | { grep -o '/[^ ]*' || true; } | while read -r lib; do
    [[ $lib == "$cache"/* ]] || cp -L --parents "$lib" "$2"
  done
}

# 2. Kernel, modules and guest tools: unpacked once, never installed.
if [[ ! -e $cache/ready ]]; then
  depends() { apt-cache depends "$1" | awk -v p="$2" '$1=="Depends:" && $2~p && !n++ {print $2}'; }
  image=$(depends linux-image-amd64 '^linux-image-'); ver=${image#linux-image-}
  common=$(depends "linux-headers-$ver" '-common$')
  x=$work/x base=$cache/base; rm -rf "$base"; mkdir -p "$x" "$base"/{bin,lib,mod,dev,proc,sys,run,tmp,out}
  (cd "$work" && apt-get download -qq -o APT::Sandbox::User="$(id -un)" "$image" "linux-headers-$ver" "$common" \
    "$(depends "linux-headers-$ver" '^linux-kbuild')" v4l2loopback-dkms busybox-static \
    v4l-utils libv4l-0 libv4lconvert0 libjpeg62-turbo >&2)
  for deb in "$work"/*.deb; do dpkg -x "$deb" "$x"; done
  cp "$x/boot/vmlinuz-$ver" "$cache/vmlinuz"
  cp "$x/bin/busybox" "$x/usr/bin/v4l2-ctl" "$base/bin/"
  cp -L "$x"/usr/lib/x86_64-linux-gnu/lib{v4l2.so.0,v4lconvert.so.0,jpeg.so.62} "$base/lib/"
  LD_LIBRARY_PATH=$base/lib copy_libs "$base/bin/v4l2-ctl" "$base"

  # The header package names /usr/src; point it at the unpacked copy.
  sed -i "s|/usr/src/|$x/usr/src/|" "$x/usr/src/linux-headers-$ver/Makefile"
  loop=$(echo "$x"/usr/src/v4l2loopback-*)
  make -s -C "$x/usr/src/linux-headers-$ver" M="$loop" modules >&2

  # Copy each module after the modules it depends on; "order" is the load order.
  add_module() {
    local file dep
    [[ ! -e $base/mod/$1.ko ]] || return 0
    file=$(find "$x/lib/modules" "$loop" -name "${1//[-_]/[-_]}.ko" -print -quit)
    for dep in $(tr '\0' '\n' <"$file" | sed -n 's/^depends=//p' | tr , ' '); do add_module "$dep"; done
    cp "$file" "$base/mod/$1.ko"; echo "$1" >>"$base/mod/order"
  }
  for m in virtio_pci virtio_blk vivid v4l2loopback; do add_module "$m"; done

  gcc -O2 -static -x c -o "$base/bin/feed" - <<'C'
/* feed DEVICE FOURCC WIDTH HEIGHT FPS FRAME...: play frames into v4l2loopback. */
#include <fcntl.h>
#include <linux/videodev2.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <time.h>
#include <unistd.h>
#define MUST(ok) if (!(ok)) { perror("feed: " #ok); return 1; }
int main(int argc, char **argv) {
  const char *cc = argv[2];
  unsigned w = atoi(argv[3]), h = atoi(argv[4]), fps = atoi(argv[5]), max = w * h * 2;
  struct v4l2_format fmt = {V4L2_BUF_TYPE_VIDEO_OUTPUT, .fmt.pix = {.width = w, .height = h,
    .pixelformat = v4l2_fourcc(cc[0], cc[1], cc[2], cc[3]), .field = V4L2_FIELD_NONE, .sizeimage = max}};
  struct v4l2_streamparm rate = {V4L2_BUF_TYPE_VIDEO_OUTPUT, .parm.output.timeperframe = {1, fps}};
  int dev = open(argv[1], O_RDWR);
  char *frame = malloc(max);
  MUST(dev >= 0 && ioctl(dev, VIDIOC_S_FMT, &fmt) == 0 && ioctl(dev, VIDIOC_S_PARM, &rate) == 0);
  struct timespec due;
  clock_gettime(CLOCK_MONOTONIC, &due);
  for (unsigned i = 0;; i++) {
    int in = open(argv[6 + i % (argc - 6)], O_RDONLY);
    ssize_t n = read(in, frame, max);
    close(in);
    MUST(n > 0 && write(dev, frame, n) > 0);
    if (i == 0) { /* ready: carry on in the background and print the process id */
      pid_t child = fork();
      MUST(child >= 0);
      if (child) return printf("%d\n", child) < 0;
    }
    due.tv_nsec += 1000000000 / fps;
    if (due.tv_nsec >= 1000000000) due.tv_sec++, due.tv_nsec -= 1000000000;
    clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &due, NULL);
  }
}
C
  rm -rf "$x"; touch "$cache/ready"
fi
exec 9>&-

# 3. This run's initramfs.
root=$work/root; cp -a "$cache/base" "$root"; mkdir "$root/app"
cp "$bin" "$root/app/"; copy_libs "$bin" "$root"
[[ -z ${VM_DATA:-} ]] || cp -rL "$VM_DATA" "$root/data"
if [[ -n ${VM_SCRIPT:-} ]]; then cp "$VM_SCRIPT" "$root/script"; else echo 'exec "$@"' >"$root/script"; fi
if [[ -n $feed ]]; then
  mkdir "$root/feed"
  fit="scale=${size/x/:}:force_original_aspect_ratio=decrease,pad=${size/x/:}:-1:-1"
  ffmpeg -nostdin -v error -i "$feed" \
    -vf "$fit" -frames:v 60 -pix_fmt yuyv422 -c:v rawvideo -f image2 "$root/feed/%03d.yuyv" \
    -vf "$fit" -frames:v 60 -pix_fmt yuvj422p -q:v 4 -huffman default "$root/feed/%03d.jpg"
fi
quoted=; for arg in "/app/${bin##*/}" "$@"; do quoted+=" '${arg//\'/\'\\\'\'}'"; done
cat >"$root/init" <<INIT
#!/bin/busybox sh
/bin/busybox --install -s /bin; export PATH=/bin
mount -t devtmpfs dev /dev; mount -t proc proc /proc; mount -t sysfs sys /sys
fail() { echo "guest set-up failed: \$1"; poweroff -f; }
for m in \$(cat /mod/order); do
  case \$m in
    vivid) opts="node_types=0x20001 num_inputs=1 input_types=0 vid_cap_nr=0 meta_cap_nr=1" ;;
    v4l2loopback) [ -d /feed ] || continue; opts="video_nr=10,11,12 card_label=FeedYUYV,FeedMJPEG,Spare exclusive_caps=0,0,1 max_buffers=4" ;;
    *) opts= ;;
  esac
  insmod /mod/\$m.ko \$opts || fail \$m
done
if [ -d /feed ]; then
  feed /dev/video10 YUYV ${size/x/ } $fps /feed/*.yuyv >/run/feed10 || fail YUYV
  feed /dev/video11 MJPG ${size/x/ } $fps /feed/*.jpg >/run/feed11 || fail MJPG
fi
stty -F /dev/ttyS1 raw -echo 115200
echo "guest ready after \$(cut -d' ' -f1 /proc/uptime) s"
cd /out; sh /script$quoted </dev/null >/dev/ttyS1 2>&1
echo \$? >/status
stty -F /dev/ttyS1 raw # waits until the output has drained
tar -C / -cf /dev/vda status out; sync; poweroff -f
INIT
chmod +x "$root/init"
(cd "$root" && find . | "$cache/base/bin/busybox" cpio -o -H newc 2>/dev/null) >"$work/initrd"
truncate -s 1G "$work/result"

# 4. Boot. Serial port 0 is the kernel log, port 1 the program's output.
trap - ERR; log=${VM_LOG:-$work/console}; rc=0
timeout --foreground -k 5 "${VM_TIMEOUT:-120}" qemu-system-x86_64 -accel tcg -cpu max \
  -smp "${VM_CPUS:-1}" -m "${VM_MEM:-1024}" -nodefaults -nic none -display none -no-reboot \
  -kernel "$cache/vmlinuz" -initrd "$work/initrd" \
  -append 'console=ttyS0 quiet panic=-1 mitigations=off cryptomgr.notests no_timer_check' \
  -drive "file=$work/result,format=raw,if=virtio" -serial "file:$log" -serial stdio </dev/null || rc=$?
if [[ $rc == 124 || $rc == 137 ]]; then echo "v4l2-vm: timed out" >&2; exit 124; fi
if ! tar -C "$work" -xf "$work/result" 2>/dev/null || [[ ! -s $work/status ]]; then
  echo "v4l2-vm: the guest did not finish; its log ends:" >&2; tail -n 30 "$log" >&2; exit 125
fi
if [[ -n ${VM_OUT:-} ]]; then mkdir -p "$VM_OUT"; cp -r "$work/out/." "$VM_OUT"; fi
exit "$(<"$work/status")"
