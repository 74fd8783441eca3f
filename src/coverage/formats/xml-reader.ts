import type { ParsedReport } from "./reading.ts";

export type XmlElement = {
  name: string;
  attributes: Record<string, string | undefined>;
  /** The names of the elements around it, from the root. */
  parents: string[];
  /** The report's own line. */
  row: number;
};

export type XmlReader = {
  reading: ParsedReport;
  open: (element: XmlElement) => void;
  close: (name: string) => void;
  text?: (text: string, parents: string[]) => void;
};
