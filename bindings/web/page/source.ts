// What the page can show.

export type Kind = "camera" | "demo" | "file";

export interface Source {
  kind: Kind;
  name: string;
  /** Shown on the page, and searched. */
  element: HTMLVideoElement | HTMLCanvasElement;
  /** A photo has none. */
  motion?: Motion;
  /** Lets go of the camera or the file. */
  close(): void;
}

export interface Motion {
  /** Of the frame that the element shows, in seconds. */
  time(): number;
  /** Waits until it shows another, and gives that one's time. */
  nextFrame(): Promise<number>;
  setPaused(isPaused: boolean): void;
  /** Gives the reason, if it ever stops for good. */
  failure?: Promise<string>;
}
