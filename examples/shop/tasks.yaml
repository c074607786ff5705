# docs/tasks.md describes this file. The actions call the demo backend, examples/backend.py in botmux's source.
tasks:
  track_order:
    title: Track an order
    examples:
      - where is my order
      - track my parcel
      - track order [FL20481](order)
      - where is [FL31007](order) now
      - has my order shipped yet
      - what is the status of order [FL55210](order)
      - my package hasn't arrived
      - check on my order please
      - when will [FL20917](order) get here
      - I'm still waiting for my order
    slots:
      order: &order
        type: pattern
        pattern: 'FL\d{5}'
        label: order number
        ask: What is your order number?
        why: It lets me find your order. It is in your confirmation e-mail.
        invalid: An order number is FL and five digits, like FL20481.
    action: {url: "http://127.0.0.1:9000/shop/track", read_only: true}
    reply: Order {order} is {status}.

  cancel_order:
    title: Cancel an order
    examples:
      - cancel my order
      - I want to cancel order [FL20481](order)
      - please cancel [FL31007](order)
      - I'd like to cancel my purchase
      - can you cancel the order I just placed
      - I ordered by mistake, cancel it
      - call off my order
      - I changed my mind about order [FL55210](order), please cancel it
    slots:
      order: *order
    confirm: Shall I cancel order {order}?
    action: {url: "http://127.0.0.1:9000/shop/cancel"}
    reply: Order {order} is cancelled. Your refund of {refund} is on its way.

  return_item:
    title: Return an item
    examples:
      - I want to return an item
      - start a return
      - I'd like to return my [Aurora Desk Lamp](product)
      - return the [Nova Buds](product) from order [FL20481](order)
      - I want to send back [2](quantity) [Ember Smart Bulbs](product)
      - please arrange a return for order [FL31007](order)
      - I need to send my lamp back
      - return [three](quantity) [Dune Clip Lights](product) by [courier](method)
      - book a [collection](method) for my return on [Friday](date)
      - return my order, pick it up from [8 Mill Lane, Exampleton](address)
    slots:
      order: *order
      product:
        type: choice
        from_graph: {subject_of: Category}
        ask: Which product are you returning?
      quantity: {type: number, integer: true, min: 1, max: 10, default: 1}
      method:
        type: choice
        values:
          drop-off: [drop off, drop it off, post office, post it]
          courier: [collection, collect it, pick up, pickup, pick it up]
        label: return method
        ask: Will you drop it off, or shall a courier collect it?
      address:
        when: {method: courier}
        min: 5
        ask: What address should the courier come to?
      date:
        type: date
        when: {method: courier}
        min: tomorrow
        max: in 30 days
        label: collection date
        ask: Which day suits you?
    action: {url: "http://127.0.0.1:9000/shop/return"}
    reply: Your return of {quantity} × {product} is booked. Its reference is {reference}.

  change_address:
    title: Change the delivery address
    examples:
      - change my delivery address
      - I gave the wrong address
      - send order [FL20481](order) to [12 Example Road, Sampleford](address)
      - deliver my order to [3 Orchard Close, Testbury](address) instead
      - update the address on order [FL31007](order)
      - I have moved, please redirect my parcel
      - ship it to a different address
      - redirect [FL55210](order) to [Flat 4, 90 High Street, Exampleton](address)
    slots:
      order: *order
      address:
        min: 5
        label: new address
        ask: What is the new address?
    action: {url: "http://127.0.0.1:9000/shop/address"}
    reply: Order {order} will go to {address}.

  call_back:
    title: Book a call
    examples:
      - call me back
      - I'd like a call back
      - book a call for [tomorrow](date) at [3 pm](time)
      - please ring me on [07700 900123](phone)
      - can you phone me on [Monday](date)
      - schedule a phone call
      - give me a call at [10:30](time)
    slots:
      phone: {type: phone, label: phone number, ask: "Which number shall we call?"}
      date: {type: date, min: today, max: in 14 days, ask: "On which day?"}
      time: {type: time, min: "09:00", max: "18:00", ask: "At what time?"}
    action: {url: "http://127.0.0.1:9000/shop/call"}
    reply: We will call {phone} on {date} at {time}.

  # A flow: docs/flows.md describes its steps. Its calls are to a REST API.
  book_fitter:
    title: Book an electrician
    examples:
      - book an electrician
      - send someone to install my lamp
      - I need an electrician to put up my light
      - I'd like to book an installation
      - book an electrician for order [FL20481](order)
      - please get a fitter to wire in the lamp from order [FL31007](order)
      - arrange an installation visit
    slots:
      order: *order
    steps:
      - call: quote
        method: GET
        url: http://127.0.0.1:9000/shop/orders/{order}/installation
        on_status:
          404: {slot: order, message: "I can't find order {order}."}
      - if: {quote.in_area: false}
        then:
          - offer: Our electricians don't cover the address of order {order}. Shall we call you about other ways?
          - goto: call_back
      - if: {quote.fee: 0}
        then:
          - say: Installation is free with order {order}.
        else:
          - offer: Installation costs ${quote.fee}. Would you like to book it?
      - call: free
        method: GET
        url: http://127.0.0.1:9000/shop/visits
        query: {order: "{order}"}
      - pick: time
        from: free.visits
        show: "{start}"
        ask: When shall the electrician come?
      - call: booking
        url: http://127.0.0.1:9000/shop/visits
        body: {order: "{order}", visit: "{time}"}
        idempotent: true
        confirm: Shall I book an electrician for {time}?
        on_status:
          409: {slot: time, message: That time has just been taken.}
      - say: "{time.electrician} will come on {time}. Your reference is {booking.reference}."
