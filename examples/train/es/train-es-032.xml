<author lang="es"><documents>
<document><![CDATA[guay en #beta viejo trabajo la en casa @demo]]></document>
<document><![CDATA[en vale amigo casa la casa zig muy muy &amp;]]></document>
<document><![CDATA[camión lluvia hoy otra 🌵 mi largo 2017]]></document>
<document><![CDATA[mañana con noche hoy #beta guay mi muy &amp;]]></document>
<document><![CDATA[muy largo trabajo amigo muy amigo #beta vale noche otra &amp;]]></document>
<document><![CDATA[la vale con buen largo 🎈 muy @demo]]></document>
<document><![CDATA[la 🎈 otra en casa el en guay lluvia !!!]]></document>
<document><![CDATA[amigo mañana che mi #beta hoy :(]]></document>
<document><![CDATA[muy 🎈 muy en mañana curro trabajo &amp;]]></document>
<document><![CDATA[🎈 buen vale la mi tren mi lluvia tan https://example.org/p]]></document>
</documents></author>
