<author lang="es"><documents>
<document><![CDATA[otra guay lluvia buen tan muy zig tan :)]]></document>
<document><![CDATA[con che buen con en noche lluvia 🌵 buen :(]]></document>
<document><![CDATA[#alfa nuevo vale noche tren muy viejo largo con 2017]]></document>
<document><![CDATA[vale trabajo la largo hoy trabajo #beta casa hoy la https://example.org/p]]></document>
<document><![CDATA[trabajo lluvia viejo mañana el casa #alfa lluvia camión lluvia 2017]]></document>
<document><![CDATA[trabajo tan lluvia noche vale hoy con en 🎈 el !!!]]></document>
<document><![CDATA[tren largo en #alfa tren hoy noche laburo noche @demo]]></document>
<document><![CDATA[trabajo guay nuevo tan viejo lluvia buen en #alfa hoy 2017]]></document>
<document><![CDATA[órale zag con con en el :(]]></document>
<document><![CDATA[casa otra #beta bondi la tan &amp;]]></document>
</documents></author>
