router:
  offer_person: true
