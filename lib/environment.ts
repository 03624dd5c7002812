// The caller's environment, read at each call. In Jest and in a worker, `process.env` is a copy that the
// addon would never see.
import { type Connections, native } from './native';

const FOR_AWS = /^(AWS_.*|HOME|USERPROFILE|HOMEDRIVE|HOMEPATH)$/;
const FOR_CONNECTIONS = /^((HTTPS?|ALL|NO)_PROXY|AWS_CA_BUNDLE|NODE_EXTRA_CA_CERTS)$/i;

function variables(pattern: RegExp): Record<string, string> {
  const names = Object.keys(process.env).filter((name) => pattern.test(name) && process.env[name]);
  return Object.fromEntries(names.map((name) => [name, String(process.env[name])]));
}

export function awsEnvironment(): Record<string, string> {
  return variables(FOR_AWS);
}

let pool: { settings: string; connections: Connections } | undefined;

/** The open connections, which calls share for as long as the proxy and certificate settings stay. */
export function connections(): Connections {
  const environment = variables(FOR_CONNECTIONS);
  const settings = JSON.stringify(environment);
  if (pool?.settings !== settings) pool = { settings, connections: new native.Connections(environment) };
  return pool.connections;
}
