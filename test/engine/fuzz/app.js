// An app is a list of nodes, each of which refers only to earlier ones. Edits change it; `writeAssembly` spells it out.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { typeOf } from './types.js';

export const STACKS = ['Base', 'Top'];

/** Base's nodes come first, so that Top refers to Base and never the reverse. */
function tidy(nodes) {
  const ordered = nodes.toSorted((a, b) => a.stack - b.stack);
  return ordered.map((node, index) => {
    const earlier = (label) => ordered.slice(0, index).find((other) => other.label === label);
    return {
      ...node,
      parent: earlier(node.parent)?.label,
      links: node.links.filter(({ label }) => earlier(label)),
      after: node.after.filter((label) => earlier(label)?.stack === node.stack),
    };
  });
}

function wiring(nodes, { parent, links, after }) {
  const label = (index) => nodes[index % nodes.length]?.label;
  return {
    parent: parent === null ? undefined : label(parent),
    links: links.map(({ to, attribute }) => ({ label: label(to), attribute })),
    after: after.map(label),
  };
}

const CHANGES = {
  update: (node) => ({ value: (node.value + 1) % 3 }),
  replace: (node) => ({ key: (node.key + 1) % 3 }),
  rename: (node) => ({ logicalId: node.logicalId === node.label ? `${node.label}Renamed` : node.label }),
  rewire: (node, nodes, edit) => wiring(nodes.slice(0, nodes.indexOf(node)), edit),
};

export const EDITS = ['add', 'remove', 'reverse', ...Object.keys(CHANGES)];

export function edited(nodes, edit, stackCount) {
  if (edit.edit === 'add') {
    // A label that was removed comes back, so names and logical ids are used again.
    const label = [...Array(nodes.length + 1).keys()]
      .map((number) => `R${number}`)
      .find((free) => !nodes.some((node) => node.label === free));
    const node = { label, logicalId: label, kind: edit.kind, stack: edit.node % stackCount, key: 0, value: 0 };
    return tidy([...nodes, { ...node, ...wiring(nodes, edit) }]);
  }
  const node = nodes[edit.node % nodes.length];
  const others = nodes.filter((other) => other !== node);
  if (!node || edit.edit === 'remove') return tidy(others);
  // It goes last, and may then refer to what referred to it.
  if (edit.edit === 'reverse') return tidy([...others, { ...node, ...wiring(others, edit) }]);
  return tidy(nodes.with(nodes.indexOf(node), { ...node, ...CHANGES[edit.edit](node, nodes, edit) }));
}

export const logicalIdOf = ({ kind, logicalId }) => `${kind}${logicalId}`;

/** `refer(label, attribute)` gives a reference: an intrinsic for a template, or the value that the world should show. */
export function propertiesOf(node, refer) {
  const { kind, label, key, value, stack } = node;
  const given = kind.endsWith('Given');
  const ownName = `${STACKS[stack]}-${logicalIdOf(node)}`;
  const properties = {
    Label: label,
    // What is replaced create-first needs a new name, so it cannot follow a parent's replacement.
    Name: given ? `${STACKS[stack]}-${kind}-${label}-${key}` : kind === 'Pinned' ? ownName : undefined,
    Slot: kind === 'Exclusive' ? ownName : undefined,
    Key: String(key),
    Parent: node.parent && !given && kind !== 'Pinned' ? refer(node.parent, 'Ref') : undefined,
    Value: String(value),
    Late: value === 1 ? undefined : `late ${value}`,
    Links: node.links.map((link) => refer(link.label, link.attribute)),
    After: node.after,
  };
  return JSON.parse(JSON.stringify(properties));
}

function templatesOf(nodes, stackCount) {
  const templates = STACKS.slice(0, stackCount).map(() => ({ Resources: {}, Outputs: {} }));
  const nodeOf = (label) => nodes.find((node) => node.label === label);
  for (const node of nodes) {
    const refer = (label, attribute) => {
      const target = nodeOf(label);
      const id = logicalIdOf(target);
      const Value = attribute === 'Ref' ? { Ref: id } : { 'Fn::GetAtt': [id, attribute] };
      if (target.stack === node.stack) return Value;
      templates[target.stack].Outputs[id + attribute] = { Value };
      return { 'Fn::GetStackOutput': { StackName: STACKS[target.stack], OutputName: id + attribute } };
    };
    templates[node.stack].Resources[logicalIdOf(node)] = {
      Type: typeOf(node.kind),
      Properties: propertiesOf(node, refer),
      DependsOn: [...new Set(node.after)].map((label) => logicalIdOf(nodeOf(label))),
    };
  }
  return templates;
}

export function writeAssembly(directory, nodes, stackCount) {
  const artifacts = {};
  for (const [index, template] of templatesOf(nodes, stackCount).entries()) {
    const templateFile = `${STACKS[index]}.template.json`;
    writeFileSync(join(directory, templateFile), JSON.stringify(template));
    artifacts[STACKS[index]] = {
      type: 'aws:cloudformation:stack',
      environment: 'aws://unknown-account/unknown-region',
      properties: { templateFile },
      dependencies: STACKS.slice(0, index),
    };
  }
  writeFileSync(join(directory, 'manifest.json'), JSON.stringify({ version: '36.0.0', artifacts }));
}
