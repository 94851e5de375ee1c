//! Network cameras and web servers on loopback, which fail as they are told to.

use std::io::{BufRead, BufReader, Write};
use std::net::{SocketAddr, TcpListener, TcpStream};
use std::time::{Duration, Instant};

/// Cameras send ten frames a second.
const FRAME_EVERY: Duration = Duration::from_millis(100);

/// Calls `handle` on a thread of its own for each connection, with its number from 0.
pub fn serve(handle: impl Fn(usize, TcpStream) + Clone + Send + 'static) -> SocketAddr {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = listener.local_addr().unwrap();
    std::thread::spawn(move || {
        for (number, client) in listener.incoming().flatten().enumerate() {
            let handle = handle.clone();
            std::thread::spawn(move || handle(number, client));
        }
    });
    address
}

/// Reads a request, and sends the head of the reply. `head` is its status and any headers.
pub fn answer_http(client: &mut TcpStream, head: &str) {
    read_request(client);
    let _ = write!(client, "HTTP/1.0 {head}\r\n\r\n");
}

/// Sends the pieces at a camera's pace, until they end or the client leaves.
pub fn send_paced(client: &mut TcpStream, pieces: impl IntoIterator<Item = impl AsRef<[u8]>>) {
    let start = Instant::now();
    for (number, piece) in (0..).zip(pieces) {
        std::thread::sleep((number * FRAME_EVERY).saturating_sub(start.elapsed()));
        if client.write_all(piece.as_ref()).is_err() {
            return;
        }
    }
}

/// Keeps the connection open, in silence, until the client leaves.
pub fn stall(mut client: TcpStream) {
    let _ = std::io::copy(&mut client, &mut std::io::sink());
}

/// Motion JPEG over HTTP, as most simple cameras send it.
pub fn send_mjpeg(client: &mut TcpStream, jpeg: &[u8], frames: usize) {
    answer_http(client, "200 OK\r\nContent-Type: multipart/x-mixed-replace; boundary=frame");
    let head = format!("--frame\r\nContent-Type: image/jpeg\r\nContent-Length: {}\r\n\r\n", jpeg.len());
    send_paced(client, std::iter::repeat_n([head.as_bytes(), jpeg, b"\r\n"].concat(), frames));
}

/// RTSP with its packets on the same connection. `h264` is one key frame, which is sent again and again.
pub fn send_rtsp(client: &mut TcpStream, h264: &[u8], frames: usize) {
    const SESSION: &str = "v=0\r\ns=camera\r\nt=0 0\r\nm=video 0 RTP/AVP 96\r\na=rtpmap:96 H264/90000\r\n";
    loop {
        let request = read_request(client);
        let Some(sequence) = request.iter().find(|line| line.starts_with("CSeq")) else { return };
        let rest = match request[0].split(' ').next() {
            Some("DESCRIBE") => format!("Content-Length: {}\r\n\r\n{SESSION}", SESSION.len()),
            Some("SETUP") => "Transport: RTP/AVP/TCP;unicast;interleaved=0-1\r\n\r\n".into(),
            _ => "\r\n".into(),
        };
        let _ = write!(client, "RTSP/1.0 200 OK\r\n{sequence}\r\nSession: 1\r\n{rest}");
        if request[0].starts_with("PLAY") {
            break;
        }
    }
    let starts: Vec<_> = (3..h264.len()).filter(|&at| h264[..at].ends_with(&[0, 0, 1])).collect();
    let ends = starts[1..].iter().map(|next| next - 3).chain([h264.len()]);
    let units: Vec<_> = starts.iter().zip(ends).map(|(&start, end)| &h264[start..end]).collect();
    let packet = |frame: usize, index: usize| {
        let (length, sequence) = (12 + units[index].len() as u16, (frame * units.len() + index) as u16);
        let kind = [0x80, 96 | u8::from(index + 1 == units.len()) << 7];
        let timestamp = (9000 * frame as u32).to_be_bytes();
        [b"$\0", &length.to_be_bytes()[..], &kind, &sequence.to_be_bytes(), &timestamp, b"ssrc", units[index]]
            .concat()
    };
    let frame = |frame| (0..units.len()).flat_map(|index| packet(frame, index)).collect::<Vec<_>>();
    send_paced(client, (0..frames).map(frame));
}

fn read_request(client: &TcpStream) -> Vec<String> {
    BufReader::new(client).lines().map_while(Result::ok).take_while(|line| !line.is_empty()).collect()
}
