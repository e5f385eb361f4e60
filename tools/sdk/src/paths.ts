// Agents' paths and patterns, by the rules of orcr-agent(1).
import { randomInt } from "node:crypto";
import { InvalidRequest } from "./errors.ts";

export interface Naming {
  name?: string;
  path?: string;
}

const isWildcard = (segment: string): boolean => segment === "*" || segment === "**";

function refuse(reason: string, message: string, more = {}): never {
  throw new InvalidRequest(message, { reason, ...more });
}

export const validSegment = (text: string): boolean => /^[a-z0-9_]{1,64}$/.test(text);
export const isPattern = (text: string): boolean => text.split("/").some(isWildcard);
export const nameOf = (path: string): string => path.slice(path.lastIndexOf("/") + 1);
export const scopeOfAgent = (path: string): string => path.split("/").slice(0, -1).join("/");
export const loopNameFrom = (path: string): string => path.replace(/^\//, "").split("/")[0];

export function expandRand(text: string): string {
  return text.replaceAll("{rand}", () => randomInt(36 ** 5).toString(36).padStart(5, "0"));
}

function validate(path: string, isAllowed: (segment: string) => boolean): void {
  const segments = path.split("/");
  if (segments.length > 8) refuse("path_too_deep", "a path has at most 8 segments", { path, segments: segments.length });
  if (path.length > 256) refuse("path_too_long", "a path has at most 256 characters", { path, len: path.length });
  const bad = segments.find((segment) => !isAllowed(segment));
  if (bad === undefined) return;
  const reason = bad.includes("*") && isAllowed("*") ? "invalid_pattern" : "invalid_segment";
  refuse(reason, `"${bad}" cannot be part of a path; use 1 to 64 of a-z, 0-9 and _`);
}

export function validatePath(path: string): void {
  if (path === "") refuse("empty_path", "the path is empty; give one such as review/a");
  validate(path, validSegment);
}

export function absolute(scope: string | undefined, path: string): string {
  if (path.startsWith("/")) return path.slice(1);
  return scope ? `${scope}/${path}` : path;
}

export function resolveCreate(scope: string | undefined, { name, path }: Naming): string {
  if ((name === undefined) === (path === undefined)) refuse("naming_required", "give either a name or a path");
  const given = expandRand(name ?? path ?? "");
  if (name !== undefined && !validSegment(given)) refuse("invalid_name", `"${given}" is not a name; use a-z, 0-9 and _`);
  const full = given === "" ? "" : absolute(scope, given);
  validatePath(full);
  const first = loopNameFrom(full);
  if (first === "idle" || first === "unmanaged") refuse("reserved_name", `${first} is reserved`, { name: first });
  return full;
}

export function resolveSelector(scope: string | undefined, raw: string): string {
  if (raw === "" || raw === "/") refuse("empty_selector", "the target is empty; give a path, a pattern or a uuid");
  const full = absolute(scope, raw);
  validate(full, (segment) => validSegment(segment) || isWildcard(segment));
  return full;
}

export class Pattern {
  readonly #text: string;
  readonly #expression: RegExp;

  private constructor(text: string) {
    this.#text = text;
    const parts = text.split("/").map((segment) => (segment === "**" ? ".+" : segment === "*" ? "[^/]+" : segment));
    this.#expression = new RegExp(`^${parts.join("/")}$`);
  }

  static compile(text: string): Pattern {
    return new Pattern(resolveSelector("", text));
  }

  matches(path: string): boolean {
    return this.#expression.test(path);
  }

  hasWildcard(): boolean {
    return isPattern(this.#text);
  }
}
