# Runs in the virtual machine under busybox; virtual_machine.rs checks what it leaves in /out.
# Each scenario leaves NAME.said, NAME.status and usually NAME.jsonl.
program=$1

begin() { name=$1; echo "$(($(hundredths) / 100)) s: $name"; }
try() { begin $1; shift; timeout -s KILL 90 "$program" "$@" >$name.jsonl 2>$name.said; echo $? >$name.status; }
record() { name=$1; shift; try $name run --headless --log - "$@"; }
start() { begin $1; shift; "$program" run --headless --log $name.jsonl "$@" 2>$name.said & pid=$!; more_frames $name; }
stop() { kill -INT $pid; wait $pid; echo $? >$1.status; }
await() {
  limit=$(($(hundredths) + 6000))
  until eval "$1"; do usleep 200000; [ $(hundredths) -lt $limit ] || { echo "gave up on: $1"; return; }; done
}
count() { cat $1.jsonl 2>/dev/null | grep -c '"faces"'; }
more_frames() { await "[ \$(count $1) -gt $(($(count $1) + 2)) ]"; }
hundredths() { read -r up _ </proc/uptime; echo ${up/./}; }
ticks() { awk '{ print $14 + $15 }' /proc/$pid/stat; }
refeed() { node=$1; shift; kill -9 $(cat /run/feed$node); sleep 1; feed /dev/video$node "$@" >/run/feed$node; }

try cameras cameras
record yuyv 10 --frames 12
record mjpeg /dev/video11 --frames 12 --crops mjpeg
record named feedmjpeg --frames 1

# What one program writes to a loopback device, another opens as a camera.
begin following
"$program" follow 10 --headless --min-face 120 --output-size 320x240 --output /dev/video12 --log following.jsonl 2>following.said &
pid=$!; more_frames following
record followed 12 --min-face 60 --frames 2 --crops followed
try second-writer run demo --headless --frames 1 --size 64x48 --output /dev/video12
stop following
start sending demo --size 321x240 --fps 5 --min-face 200 --draw none --output /dev/video12
record sent 12 --frames 1
stop sending
try no-loopback run demo --headless --frames 1 --size 64x48 --output /dev/video0

start stalled 10
kill -STOP $(cat /run/feed10); since=$(hundredths)
await 'grep -q "has stalled" stalled.said'; echo $(($(hundredths) - since)) >stalled.noticed
since=$(hundredths); stop stalled; echo $(($(hundredths) - since)) >stalled.quit
kill -CONT $(cat /run/feed10)

v4l2-ctl -d 10 -p 30 >/dev/null
record unreduced-rate 10 --frames 1
v4l2-ctl -d 10 -p 29.97 >/dev/null
record fractional-rate 10 --frames 1
head -c 307200 /feed/001.yuyv >/tmp/grey
refeed 10 GREY 640 480 15 /tmp/grey
record grey 10 --frames 1

refeed 11 MJPG 640 480 3 /data/no-tables.jpg /data/garbage.jpg /data/no-tables.jpg /data/holed.jpg
record damaged 11 --frames 10

# From here on only vivid is used, and the emulated processor is slow enough without the feeds.
kill -9 $(cat /run/feed10 /run/feed11)
record first --frames 1
record wished 0 --size 640x350 --fps 14 --frames 1
record metadata 1

mkdir -p /etc; echo 'guest:x:1000:1000::/:/bin/sh' >/etc/passwd
chmod 755 / /app; chmod 600 /dev/video0
su guest -c "$program run 0 --headless" 2>denied.said; echo $? >denied.status

start hiccup 0 --size 320x180 --fps 5
record busy 0 --size 320x180 --fps 5
record busy-other 0 --size 640x360
v4l2-ctl -c inject_vidioc_qbuf_error=1; more_frames hiccup
stop hiccup

# The same still test pattern, cut out by a fixed box, with and without padding after each row.
printf 'frame,cx,cy,size\n0,320,180,200\n' >/tmp/box.csv
v4l2-ctl -c osd_text_mode=2
for stride in 1280 1408; do
  v4l2-ctl -v width=640,height=360,pixelformat=YUYV,bytesperline=$stride
  start rows-$stride 0 --size 640x360 --fps 1 --replay /tmp/box.csv --crops rows-$stride
  v4l2-ctl -V >rows-$stride.format
  stop rows-$stride
done

v4l2-ctl -v pixelformat=GREY
record left-grey 0 --size 320x180 --fps 5 --frames 1

start unplugged 0 --size 320x180 --fps 5
v4l2-ctl -c disconnect=1
await 'rmmod vivid 2>/dev/null'
before=$(ticks); sleep 2; echo $(($(ticks) - before)) >unplugged.ticks
insmod /mod/vivid.ko node_types=0x20001 num_inputs=1 input_types=0 vid_cap_nr=4 meta_cap_nr=1
more_frames unplugged
stop unplugged
