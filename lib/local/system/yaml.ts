import { parseDocument, YAMLParseError, type Document } from 'yaml';

type Options = Parameters<typeof parseDocument>[1];

const TOO_DEEP = 'It is nested too deeply';

/** The library's `parseDocument`, with whatever is wrong among the document's `errors`. */
export function parseYamlDocument(text: string, options: Options): Document.Parsed {
  const { stackTraceLimit } = Error;
  // Each stray bracket makes an error, and tracing them all takes seconds.
  Error.stackTraceLimit = 0;
  try {
    const document = parseDocument(text, options);
    for (const error of document.errors)
      if (error.code === 'RESOURCE_EXHAUSTION') error.message = TOO_DEEP;
    return document;
  } catch (error) {
    if (!(error instanceof RangeError)) throw error;
    const errors = [new YAMLParseError([0, 0], 'RESOURCE_EXHAUSTION', TOO_DEEP)];
    return Object.assign(parseDocument(''), { errors });
  } finally {
    Error.stackTraceLimit = stackTraceLimit;
  }
}
