export function DevicesSection() {
  return null;
}
