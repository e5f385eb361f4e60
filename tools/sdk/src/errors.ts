// One class for each of orcr's error codes.

export type Details = Record<string, unknown>;

export class OrcrError extends Error {
  readonly code: string;
  readonly details: Details;

  constructor(code: string, message: string, details: Details = {}) {
    super(message);
    this.name = new.target.name;
    this.code = code;
    this.details = details;
  }
}

type ErrorClass = new (message: string, details?: Details) => OrcrError;

function withCode(code: string): ErrorClass {
  return class extends OrcrError {
    constructor(message: string, details?: Details) {
      super(code, message, details);
    }
  };
}

export class InvalidRequest extends withCode("invalid_request") {}
export class ServerError extends withCode("server_error") {}
export class TranscriptUnavailable extends withCode("transcript_unavailable") {}
export class EnvironmentError extends withCode("environment_error") {}
export class IntegrationMissing extends withCode("integration_missing") {}
export class Timeout extends withCode("timeout") {}
export class Blocked extends withCode("blocked") {}
export class NotFound extends withCode("not_found") {}
export class StateConflict extends withCode("state_conflict") {
  get forceRequired(): boolean {
    return this.details.reason === "force_required";
  }
}

const classes: Partial<Record<string, ErrorClass>> = {
  invalid_request: InvalidRequest,
  server_error: ServerError,
  transcript_unavailable: TranscriptUnavailable,
  environment_error: EnvironmentError,
  integration_missing: IntegrationMissing,
  timeout: Timeout,
  blocked: Blocked,
  not_found: NotFound,
  state_conflict: StateConflict,
};

export function errorFromWire({ code, message, details }: { code: string; message: string; details?: Details }): OrcrError {
  const Class = classes[code];
  return Class ? new Class(message, details) : new OrcrError(code, message, details);
}
