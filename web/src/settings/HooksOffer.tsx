export function HooksOffer() {
  return null;
}
