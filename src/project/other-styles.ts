// Where models that are not in dbt's style join the graph.
import type { ProjectFile } from './files/listing.js';
import type { OtherStyles, Project } from './project.js';
import { startsWithModelHeader } from './sqlmesh/detect.js';
import { isScript } from './typescript/files.js';

function isOtherStyle(file: ProjectFile, text: string): boolean {
  if (file.extension === 'sql') return startsWithModelHeader(text);
  return file.extension === 'py' ? /^@model\(/m.test(text) : /\bdefineModel\b/.test(text);
}

export async function readOtherStyles(project: Project): Promise<OtherStyles> {
  const files = project.packages[0].files.model
    .filter((file) => file.extension === 'sql' || file.extension === 'py' || isScript(file))
    .map((file) => ({ file, text: project.read(file.file) }))
    .filter(({ file, text }) => isOtherStyle(file, text));
  if (files.length > 0) return (await import('./mesh-style.js')).readMeshStyle(project, files);
  const complete = () => Promise.resolve({ models: [], sources: [], tests: [] });
  return { taken: new Set<string>(), code: project.manifest.code, models: [], complete };
}
