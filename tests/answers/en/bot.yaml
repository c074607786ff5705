router:
  offer_person: true
kg:
  sheets:
    - {file: plans.csv, subject: Plan, columns: [Monthly price, Speed, Contract]}
