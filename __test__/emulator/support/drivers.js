// The ways to hotswap a cloud assembly with cfn-evaluate/register. Each takes `(emulator, assembly, fallsBack)`.
const { mkdirSync, mkdtempSync, readdirSync, readFileSync, symlinkSync, writeFileSync } = require('node:fs');
const { join } = require('node:path');
const { ROOT, node } = require('../../../scripts/lib/emulator.cjs');

const REGISTER = ['-r', join(ROOT, 'register.js')];

/** The newest schema of a cloud assembly that the oldest CLI reads. */
const OLD_SCHEMA = '44.0.0';

/**
 * A CLI refuses an assembly whose schema is newer than its own. The example app uses nothing that the old schema
 * lacks, so relabelling its assembly saves installing an old aws-cdk-lib.
 */
function relabel(assembly) {
  for (const name of readdirSync(assembly)) {
    if (name !== 'manifest.json' && !name.endsWith('.assets.json')) continue;
    const manifest = JSON.parse(readFileSync(join(assembly, name), 'utf8'));
    writeFileSync(join(assembly, name), JSON.stringify({ ...manifest, version: OLD_SCHEMA }));
  }
}

/** `start` is what Node is given before the arguments of the CLI. */
function throughCliStartedWith(start) {
  return async (emulator, assembly, fallsBack) => {
    if (fallsBack) await emulator.assertNoProblem(assembly);
    relabel(assembly);
    const mode = fallsBack ? '--hotswap-fallback' : '--hotswap';
    const args = ['deploy', '--all', mode, '--app', assembly, '--require-approval', 'never', '--no-color'];
    return node([...start, ...args], emulator.environment);
  };
}

const throughCli = ({ root }) => throughCliStartedWith([...REGISTER, join(root, 'bin', 'cdk')]);

/** It finds the newest CLI, which this project has as `aws-cdk`. */
const throughCommand = throughCliStartedWith([join(ROOT, 'bin', 'cfn-evaluate.js'), '--cdk']);

function throughToolkitLib({ root }) {
  return async (emulator, assembly, fallsBack) => {
    if (fallsBack) await emulator.assertNoProblem(assembly);
    const project = mkdtempSync(join(emulator.directory, 'project-'));
    const scope = join(project, 'node_modules', '@aws-cdk');
    mkdirSync(scope, { recursive: true });
    symlinkSync(root, join(scope, 'toolkit-lib'), 'junction');
    const deploymentMethod = { method: 'hotswap', fallback: fallsBack ? { method: 'direct' } : undefined };
    return emulator.toolkit({ assembly, deploymentMethod }, REGISTER, project);
  };
}

module.exports = { throughCli, throughCommand, throughToolkitLib };
