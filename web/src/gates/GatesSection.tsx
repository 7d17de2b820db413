export function GatesSection() {
  return null;
}
